/** The service that docs/tutorial.md builds. */
@NullMarked
package seats;

import org.jspecify.annotations.NullMarked;
