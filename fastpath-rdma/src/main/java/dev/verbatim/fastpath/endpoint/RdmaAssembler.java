package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EndpointGroup;
import dev.verbatim.fastpath.device.Closer;
import dev.verbatim.fastpath.wiring.Assembler;
import dev.verbatim.verbs.Host;

/** The provider that the API's static factories find. */
public final class RdmaAssembler implements Assembler<EndpointConfig, EndpointGroup, Endpoint> {
    @Override
    public EndpointGroup group(Host host, EndpointConfig config) {
        return new RdmaGroup(host, config);
    }

    @Override
    public Endpoint endpoint(Host host, EndpointConfig config) {
        Closer closer = new Closer();
        return new RdmaEndpoint(closer.add(new RdmaGroup(host, config), RdmaGroup::close), closer);
    }
}
