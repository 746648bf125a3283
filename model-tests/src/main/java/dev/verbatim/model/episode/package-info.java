/**
 * Short stories about endpoints, whose outcome the documentation settles. Each {@link dev.verbatim.model.episode.Episode}
 * builds a situation on hosts of its own, makes something happen, and checks the exact verdict and the time that it came
 * at. Afterwards whatever must still work is used, and whatever was opened must be gone. They need a simulation's clock.
 */
@NullMarked
package dev.verbatim.model.episode;

import org.jspecify.annotations.NullMarked;
