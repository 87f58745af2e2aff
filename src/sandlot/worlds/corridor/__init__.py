"""The corridor of Miyamoto, Watanabe and Takefuji (2021): two groups circle a narrow ring."""
