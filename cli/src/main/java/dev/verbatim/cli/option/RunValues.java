package dev.verbatim.cli.option;

import dev.verbatim.cli.run.FaultChoice;
import dev.verbatim.cli.run.RunPlan;
import dev.verbatim.cli.run.StartRule;
import dev.verbatim.fastpath.text.Spellings;
import dev.verbatim.verbs.Hazard;
import java.util.HexFormat;

/** Converters for the flags of {@code run}. */
public final class RunValues {
    private RunValues() {}

    public static final class FaultList extends Values.Parsed<FaultChoice> {
        public FaultList() {
            super(FaultChoice::parse);
        }
    }

    public static final class HazardRule extends Values.Parsed<RunPlan.Hazards> {
        public HazardRule() {
            super(text -> Spellings.choice(RunPlan.Hazards.class, text));
        }
    }

    public static final class HazardName extends Values.Parsed<Hazard> {
        public HazardName() {
            super(text -> Spellings.choice(Hazard.class, text));
        }
    }

    public static final class Start extends Values.Parsed<StartRule> {
        public Start() {
            super(StartRule::parse);
        }
    }

    /** Sixteen hexadecimal digits. */
    public static final class Digest extends Values.Parsed<Long> {
        public Digest() {
            super(text -> HexFormat.fromHexDigitsToLong(text.strip()));
        }
    }
}
