package sandlot;

import static sandlot.Cockpit.clamp;
import static sandlot.Wave.damage;

/** From scans and events to waves, through a whole battle. It follows duel/watching.py. */
final class Watch {
    private static final double WIN = 60;

    final Field field;
    final Track own = new Track();
    final Track enemy = new Track();
    final Volley outgoing;
    final Volley incoming;
    int turn;
    int lastSeen;
    boolean alone;
    double ownChange;
    double power = 2;
    double enemyPower = 2;
    double points = WIN;
    double enemyPoints = WIN;
    private double enemyChange;

    Watch(Field field, Policy policy) {
        this.field = field;
        outgoing = new Volley(policy, true);
        incoming = new Volley(policy, false);
    }

    void beginRound(Pose me) {
        if (own.at(0) != null) {
            points += alone ? WIN : 0;
            enemyPoints += alone ? 0 : WIN;
        }
        outgoing.beginRound();
        incoming.beginRound();
        own.begin(me);
        enemy.begin(new Pose(new Point(field.width / 2, field.height / 2), 0, 0, me.energy));
        turn = 0;
        lastSeen = -1000;
        enemyChange = 0;
        ownChange = 0;
        alone = false;
    }

    Pose me() {
        return own.at(turn);
    }

    Pose it() {
        return enemy.at(turn);
    }

    boolean isInSight() {
        return turn - lastSeen <= 8 && !alone;
    }

    boolean isSearching() {
        return !isInSight() && !alone;
    }

    void beginTurn(Pose me) {
        own.extend(++turn, me);
        enemy.repeat(turn);
    }

    void scanned(Pose pose) {
        if (!isInSight()) {
            enemy.begin(pose);
            enemyChange = 0;
        }
        enemy.extend(turn, pose);
        lastSeen = turn;
    }

    void wasHit(double itsPower, double heading) {
        enemyChange += 3 * itsPower;
        ownChange -= damage(itsPower);
        enemyPoints += damage(itsPower);
        seeEnemyBullet(me().place, itsPower, heading, true);
    }

    void hit(double ownPower) {
        enemyChange -= damage(ownPower);
        ownChange += 3 * ownPower;
        points += damage(ownPower);
        seeOwnBullet(enemy.at(turn - 1).place, ownPower, true);
    }

    void bulletsMet(Point place, double ownPower, double itsPower, double heading) {
        seeOwnBullet(place, ownPower, false);
        seeEnemyBullet(place, itsPower, heading, false);
    }

    void rammed() {
        enemyChange -= 0.6;
        ownChange -= 0.6;
    }

    private void seeOwnBullet(Point place, double ownPower, boolean hasHit) {
        Wave wave = outgoing.waveAt(place, ownPower, turn);
        if (wave != null) {
            outgoing.sight(wave, wave.factorAlong(wave.velocity), hasHit, turn);
        }
    }

    private void seeEnemyBullet(Point place, double itsPower, double heading, boolean hasHit) {
        Wave wave = incoming.waveAt(place, itsPower, turn);
        if (wave != null) {
            incoming.sight(wave, wave.factorAlong(Point.along(heading)), hasHit, turn);
            for (Wave other : incoming.waves) {
                if (other.isLive()) {
                    incoming.foresee(other, field);
                }
            }
            incoming.shade(outgoing);
        }
    }

    void endTurn() {
        if (lastSeen == turn) {
            double spent = powerSpent();
            enemyChange = 0;
            if (0.0999 < spent && spent < 3.0001) {
                detect(clamp(spent, 0.1, 3));
            }
            if (turn % 4 == 0) {
                imagineOwn(outgoing.nextVirtual());
                launchEnemys(incoming.nextVirtual());
            }
        } else if (isSearching() && turn - Math.max(lastSeen, 0) > 16 && it().place.distance(me().place) < 600) {
            Point place = new Point(turn * 0.755 % 1 * field.width, turn * 0.57 % 1 * field.height);
            enemy.begin(new Pose(place, 0, 0, it().energy));
        }
        ownChange = 0;
        incoming.advance(me().place, turn);
        if (!alone) {
            outgoing.advance(it().place, turn);
        }
    }

    private double powerSpent() {
        Pose last = enemy.at(turn - 1);
        Pose now = it();
        boolean idle = Math.abs(own.at(turn - 1).energy - me().energy + ownChange - 0.1) < Pose.STILL;
        double drop = last.energy + enemyChange - now.energy - (idle ? 0.1 : 0);
        Point ahead = now.place.plus(now.facing.scaled(last.gear));
        if (now.velocity != 0 || field.within(ahead).distance(ahead) < Pose.STILL) {
            return drop;
        }
        return drop - clamp(Math.min(Math.abs(last.velocity) + 1, Wave.TOP_SPEED) / 2 - 1, 0, Math.max(drop, 0));
    }

    private void detect(double itsPower) {
        Wave wave = incoming.nextReal();
        enemyPower = itsPower;
        launchEnemys(wave);
        incoming.fired++;
        incoming.foresee(wave, field);
        incoming.shade(outgoing);
    }

    private void launchEnemys(Wave wave) {
        wave.power = enemyPower;
        wave.source = enemy.at(turn - 1).place;
        wave.aimAt(field, enemy.at(turn - 2).place, own, turn - 2);
        wave.flying = true;
        wave.turn = turn - 1;
        wave.ends = turn + Wave.FOREVER;
        incoming.date(wave);
    }

    private void imagineOwn(Wave wave) {
        wave.power = Math.max(power, 0.1);
        wave.source = me().place;
        wave.aimAt(field, wave.source, enemy, turn - 1);
        wave.flying = true;
        wave.turn = turn;
        outgoing.date(wave);
    }
}
