package dev.verbatim.netty;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.RecvByteBufAllocator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Netty's common options, and those that a socket would keep in the kernel. */
abstract class SocketOptions extends DefaultChannelConfig {
    static final int DEFAULT_WINDOW = 2 << 20;
    private static final int LEAST_WINDOW = 4096;

    private final Map<ChannelOption<?>, Object> values;

    SocketOptions(Channel channel, RecvByteBufAllocator sizes, Map<ChannelOption<?>, Object> defaults) {
        super(channel, sizes);
        this.values = new ConcurrentHashMap<>(defaults);
    }

    @Override
    public Map<ChannelOption<?>, Object> getOptions() {
        return getOptions(super.getOptions(), values.keySet().toArray(ChannelOption<?>[]::new));
    }

    @Override
    @SuppressWarnings("unchecked") // It was set with its option's type.
    public <T> T getOption(ChannelOption<T> option) {
        Object value = values.get(option);
        return value != null ? (T) value : super.getOption(option);
    }

    @Override
    public <T> boolean setOption(ChannelOption<T> option, T value) {
        validate(option, value);
        if (!values.containsKey(option)) {
            return super.setOption(option, value);
        }
        // Linux too rounds a small one up.
        values.put(
                option,
                option.equals(ChannelOption.SO_RCVBUF) ? (Object) Math.max((Integer) value, LEAST_WINDOW) : value);
        return true;
    }
}
