"""Learners that train networks. Their saved policies play without PyTorch."""
