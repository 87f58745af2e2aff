package sandlot;

import static sandlot.Wave.damage;

/** The candidate powers. It follows worlds/tanks/duel/powers.py. */
final class Powers {
    private static final double[] WANTED = {0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3};
    static final int COUNT = WANTED.length;
    private static final double WIN = 60;
    private static final double KILL_BONUS = 0.2;
    private static final double IDLING = 0.3;

    final double[] powers = new double[COUNT];
    final double[] chances = new double[COUNT];
    final double[] worths = new double[COUNT];
    private final Watch watch;

    Powers(Watch watch) {
        this.watch = watch;
    }

    void offer() {
        double energy = watch.me().energy;
        double itsEnergy = watch.it().energy;
        double lethal = itsEnergy <= 4 ? itsEnergy / 4 : (itsEnergy + 2) / 6;
        for (int number = 0; number < COUNT; number++) {
            double power = Math.min(Math.min(WANTED[number], Math.max(lethal + 0.001, 0.1)), energy - 0.05);
            powers[number] = power >= 0.1 ? power : 0;
            rate(number, energy, itsEnergy);
        }
    }

    private void rate(int number, double energy, double itsEnergy) {
        double[] own = flows(watch.outgoing, powers[number]);
        double[] its = flows(watch.incoming, Math.min(watch.enemyPower, itsEnergy));
        double loss = own[0] + its[1];
        double itsLoss = its[0] + own[1];
        double turns = Math.min(Math.min(energy / Math.max(loss, 1e-6), itsEnergy / Math.max(itsLoss, 1e-6)), 2000);
        double lead = energy - itsEnergy - (loss - itsLoss) * turns;
        double deviations = lead / Math.sqrt((own[2] + its[2]) * turns + 1);
        double win = 1 / (1 + Math.exp(-1.7 * Cockpit.clamp(deviations, -9, 9)));
        double points = WIN * win + own[1] * turns * (1 + KILL_BONUS * win);
        double itsPoints = WIN * (1 - win) + its[1] * turns * (1 + KILL_BONUS * (1 - win));
        double share = watch.points / (watch.points + watch.enemyPoints);
        chances[number] = win;
        worths[number] = (1 - share) * points - share * itsPoints - (powers[number] == 0 ? IDLING * energy : 0);
    }

    /** A turn's net cost, its damage, and the variance of what it does to the lead. */
    private double[] flows(Volley volley, double power) {
        if (power < 0.1) {
            return new double[3];
        }
        double shots = 1 / (10.5 + 2 * power);
        double distance = watch.it().place.distance(watch.me().place);
        double hits = volley.hitRate(Wave.escapeAngle(Wave.bulletSpeed(power)), distance);
        double swing = damage(power) + 3 * power;
        return new double[] {
            shots * power * (1 - 3 * hits), shots * hits * damage(power), shots * hits * (1 - hits) * swing * swing,
        };
    }

    int best() {
        int best = 0;
        for (int index = 1; index < COUNT; index++) {
            best = worths[index] > worths[best] + 1e-6 ? index : best;
        }
        return best;
    }
}
