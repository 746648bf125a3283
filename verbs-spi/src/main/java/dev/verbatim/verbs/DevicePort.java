package dev.verbatim.verbs;

/**
 * Names a port of a device, written {@code mlx5_0:1}.
 *
 * @param device the device's name
 * @param port the port, counted from 1, or {@link #ANY_PORT}
 */
public record DevicePort(String device, int port) {
    /** Stands for the device's first active port. */
    public static final int ANY_PORT = 0;

    /** Checks that the name is not blank and that the port is from 0 to 255. */
    public DevicePort {
        if (device.isBlank()) {
            throw new IllegalArgumentException("a device name must not be blank");
        }
        Ranges.within("a port number", port, ANY_PORT, 255);
    }

    /**
     * Reads {@code NAME} or {@code NAME:PORT}.
     *
     * @throws IllegalArgumentException if the text is neither
     */
    public static DevicePort parse(String text) {
        int colon = text.indexOf(':');
        if (colon < 0) {
            return new DevicePort(text.strip(), ANY_PORT);
        }
        String port = text.substring(colon + 1).strip();
        if (!port.matches("0*[1-9]\\d{0,2}")) {
            throw new IllegalArgumentException("'" + text + "' is not NAME or NAME:PORT; ports count from 1");
        }
        return new DevicePort(text.substring(0, colon).strip(), Integer.parseInt(port));
    }

    @Override
    public String toString() {
        return port == ANY_PORT ? device : device + ":" + port;
    }
}
