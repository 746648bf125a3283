/**
 * Descriptions of simulated devices: their limits, link layer, placement order and pinnable memory. A profile is a
 * value, and each of its methods returns a changed copy.
 *
 * {@snippet :
 * sim.addHost("server", DeviceProfile.infiniBand().with(Quirk.NO_IP_ADDRESS));
 * }
 *
 * <p>Start at {@link dev.verbatim.sim.profile.DeviceProfile}. A {@link dev.verbatim.sim.profile.Quirk} is one way in
 * which some devices differ from others.
 */
@NullMarked
package dev.verbatim.sim.profile;

import org.jspecify.annotations.NullMarked;
