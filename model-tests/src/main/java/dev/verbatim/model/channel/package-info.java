/**
 * A reference model of a channel, and the driver that holds two endpoints to it. {@link
 * dev.verbatim.model.channel.ChannelChain} applies {@linkplain dev.verbatim.model.channel.ChannelAction actions}, which
 * are plain data. The model knows only the exported API: queues of messages, and counters that must add up.
 */
@NullMarked
package dev.verbatim.model.channel;

import org.jspecify.annotations.NullMarked;
