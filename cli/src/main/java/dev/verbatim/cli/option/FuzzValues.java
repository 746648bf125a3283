package dev.verbatim.cli.option;

import dev.verbatim.fastpath.text.Spellings;
import dev.verbatim.model.fuzz.Shard;
import dev.verbatim.model.fuzz.Target;
import dev.verbatim.sim.Scenario;

/** Converters for the flags of {@code fuzz} and {@code replay}. */
public final class FuzzValues {
    private FuzzValues() {}

    /** One of the fuzz targets. */
    public static final class TargetName extends Values.Parsed<Target> {
        public TargetName() {
            super(text -> Spellings.choice(Target.class, text));
        }
    }

    /** A part of the seeds, as in {@code 2/8}. */
    public static final class Part extends Values.Parsed<Shard> {
        public Part() {
            super(Shard::parse);
        }
    }

    /** A token that this release made for one of the fuzz targets. */
    public static final class Token extends Values.Parsed<Scenario> {
        public Token() {
            super(text -> {
                Scenario scenario = Scenario.fromToken(text);
                var _ = Target.of(scenario);
                return scenario;
            });
        }
    }
}
