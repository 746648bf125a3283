package dev.verbatim.model.onesided;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which rank has lost which, and so which failures are legal. A step that cuts a link says so, and then only that link may
 * fail, for one reason. A destructive fault may break any link. Either way a loss, once seen, keeps its reason for good.
 */
final class Losses {
    private static final Set<Reason> OF_DAMAGE =
            EnumSet.of(Reason.DISCONNECTED, Reason.WORK_FAILED, Reason.DEVICE_FAILED);
    private static final Pattern LOSS = Pattern.compile("rank (\\d+) is (gone|cut off)");

    private final Stage stage;
    private final @Nullable Reason[][] due;
    private final @Nullable Reason[][] seen;
    private final Set<Reason> allDue = EnumSet.noneOf(Reason.class);
    private final boolean[] mayBeOutOfStep;
    private boolean anyOutOfStep;

    Losses(int ranks, Stage stage) {
        this.stage = stage;
        due = new Reason[ranks][ranks];
        seen = new Reason[ranks][ranks];
        mayBeOutOfStep = new boolean[ranks];
    }

    /** Returns whether no link can have broken, and all ranks are in step. */
    boolean isIntact() {
        return !mayHaveLostAny() && !anyOutOfStep;
    }

    boolean mayHaveLostAny() {
        return !allDue.isEmpty() || isDamaged();
    }

    /** Returns whether a fault has struck that can break a link. */
    boolean isDamaged() {
        return stage.hasStruck(fault -> !fault.isSurvivable() && fault != Fault.SETUP_FAILURE);
    }

    /** Notes that one rank gives up on another, which will find it gone. */
    void cut(int origin, int target, Reason reason) {
        expect(origin, target, reason);
        expect(target, origin, Reason.DISCONNECTED);
    }

    /** Returns whether a step has cut the link, so that nothing can get through it. */
    boolean isCut(int origin, int target) {
        return due[origin][target] != null;
    }

    /** Returns whether every collective call must fail. One may succeed on what a rank out of step has left behind. */
    boolean doomsCollectives() {
        return !allDue.isEmpty() && !anyOutOfStep;
    }

    boolean isAnyOutOfStep() {
        return anyOutOfStep;
    }

    /** Returns whether a call has told one rank of the loss of another. */
    boolean isSeen(int origin, int target) {
        return seen[origin][target] != null;
    }

    boolean hasSeenAny(int origin) {
        return Arrays.stream(seen[origin]).anyMatch(reason -> reason != null);
    }

    /** Notes that a rank has given up a collective call, or may have. */
    void fallOutOfStep(int rank) {
        mayBeOutOfStep[rank] = true;
        anyOutOfStep = true;
    }

    boolean mayBeOutOfStep(int rank) {
        return mayBeOutOfStep[rank];
    }

    /** Throws a failure that a rank has met again, unless it is legal. */
    void judge(int origin, VerbsException failure) {
        Reason reason = failure.reason();
        boolean damage = isDamaged() && OF_DAMAGE.contains(reason);
        int lost = lostRankOf(failure);
        boolean legal;
        if (lost < 0) {
            String message = String.valueOf(failure.getMessage());
            legal = damage
                    || (reason == Reason.OUT_OF_RESOURCES && stage.hasStruck(Fault.SETUP_FAILURE::equals))
                    || (message.contains(" failed on rank ") && allDue.contains(reason))
                    // Damage can leave some ranks in the second round of this call, and others not.
                    || (isDamaged() && message.contains(" do not match") && message.contains(" called createHeap"))
                    || (anyOutOfStep && (message.contains(" did not call ") || message.contains(" do not match")));
        } else {
            legal = isSeen(origin, lost) ? seen[origin][lost] == reason : damage || due[origin][lost] == reason;
        }
        if (!legal) {
            throw failure;
        }
        if (lost >= 0) {
            seen[origin][lost] = reason;
        }
    }

    /** Returns the rank whose loss is behind a failure, or -1. */
    static int lostRankOf(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            Matcher loss = LOSS.matcher(String.valueOf(cause.getMessage()));
            if (loss.lookingAt()) {
                return Integer.parseInt(loss.group(1));
            }
        }
        return -1;
    }

    private void expect(int origin, int target, Reason reason) {
        if (due[origin][target] == null) {
            due[origin][target] = reason;
            allDue.add(reason);
        }
    }
}
