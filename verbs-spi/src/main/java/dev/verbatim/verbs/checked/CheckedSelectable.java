package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.Selectable;

/** This package's side of a {@link Selectable}. */
interface CheckedSelectable extends Selectable {
    Readiness readiness();
}
