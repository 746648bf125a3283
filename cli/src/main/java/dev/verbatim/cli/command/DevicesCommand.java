package dev.verbatim.cli.command;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Misuse;
import dev.verbatim.cli.report.Report;
import dev.verbatim.cli.report.Units;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.ProbeResult;
import dev.verbatim.verbs.Verbs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

/** {@code verbatim devices}. An unusable provider is a finding, and a failure only if it was asked for by name. */
@Command(name = "devices", description = "Lists each provider with its devices and ports, or why it is unusable.")
public final class DevicesCommand extends ReportingCommand {
    @Override
    void run(Report report) {
        Optional<DevicePort> device = where.device();
        List<ProbeResult> probes = Misuse.inEnvironment(() -> Verbs.probe(where.hostOptions())).stream()
                .filter(probe -> where.namedProvider().orElse(probe.provider()).equals(probe.provider()))
                .toList();
        List<Map<String, Object>> providers = new ArrayList<>();
        for (ProbeResult probe : probes) {
            List<DeviceInfo> devices = probe.devices().stream()
                    .filter(info -> device.isEmpty() || device.get().device().equals(info.name()))
                    .toList();
            report.line(probe.provider() + ": " + (probe.isUsable() ? "usable; " : "not usable: ") + probe.reason());
            Map<String, Object> provider = new LinkedHashMap<>();
            provider.put("provider", probe.provider());
            provider.put("usable", probe.isUsable());
            provider.put("status", Units.words(probe.status()));
            provider.put("reason", probe.reason());
            provider.put("devices", devices.stream().map(DeviceListing::toJson).toList());
            providers.add(provider);
            devices.stream().flatMap(DeviceListing::toLines).forEach(report::line);
        }
        report.key("providers", providers);
        if (probes.stream().noneMatch(ProbeResult::isUsable)) {
            throw new Failure(probes.stream()
                    .map(probe -> "provider " + probe.provider() + " is not usable: " + probe.reason())
                    .collect(Collectors.joining("\n")));
        }
    }
}
