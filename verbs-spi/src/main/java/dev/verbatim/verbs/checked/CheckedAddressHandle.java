package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.provider.Driver;

/** An address handle. */
final class CheckedAddressHandle implements AddressHandle {
    final CheckedDomain domain;
    final Lifetime lifetime = new Lifetime("address handle");
    final Driver driver;

    private final AddressVector path;

    CheckedAddressHandle(CheckedDomain domain, AddressVector path) {
        this.domain = domain;
        this.path = path;
        this.driver = lifetime.create(() -> domain.driver.createAddressHandle(path), domain.lifetime);
    }

    @Override
    public AddressVector path() {
        return path;
    }

    @Override
    public void close() {
        lifetime.close(driver::close);
    }

    @Override
    public String toString() {
        return lifetime.toString();
    }
}
