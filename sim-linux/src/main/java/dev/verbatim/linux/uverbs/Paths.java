package dev.verbatim.linux.uverbs;

import static dev.verbatim.linux.abi.Errno.require;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbatim.linux.abi.UverbsStructs.AhAttr;
import dev.verbatim.linux.abi.UverbsStructs.QpDest;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.kernel.CStruct.Member;
import java.lang.foreign.MemorySegment;

/** The two structs in which the kernel passes an address vector. */
public record Paths(
        Member port,
        Member lid,
        Member serviceLevel,
        Member isGlobal,
        Member gid,
        Member gidIndex,
        Member hopLimit,
        Member trafficClass,
        Member flowLabel) {
    public static final Paths AH_ATTR = new Paths(
            AhAttr.PORT_NUM,
            AhAttr.DLID,
            AhAttr.SL,
            AhAttr.IS_GLOBAL,
            AhAttr.DGID,
            AhAttr.SGID_INDEX,
            AhAttr.HOP_LIMIT,
            AhAttr.TRAFFIC_CLASS,
            AhAttr.FLOW_LABEL);

    static final Paths QP_DEST = new Paths(
            QpDest.PORT_NUM,
            QpDest.DLID,
            QpDest.SL,
            QpDest.IS_GLOBAL,
            QpDest.DGID,
            QpDest.SGID_INDEX,
            QpDest.HOP_LIMIT,
            QpDest.TRAFFIC_CLASS,
            QpDest.FLOW_LABEL);

    private static final int SERVICE_LEVEL_BITS = 0xF;
    private static final int FLOW_LABEL_BITS = 0xF_FFFF;

    AddressVector read(MemorySegment struct, Context context) {
        PortInfo local = context.port(port.get(struct));
        AddressVector.GlobalRoute route = null;
        if (isGlobal.get(struct) != 0) {
            int index = gidIndex.getInt(struct);
            require(
                    local.gids().stream().anyMatch(entry -> entry.index() == index),
                    "the port has no GID at index " + index + "; it has " + local.gids());
            route = new AddressVector.GlobalRoute(
                    Gid.fromBytes(gid.in(struct).toArray(JAVA_BYTE)),
                    index,
                    hopLimit.getInt(struct),
                    trafficClass.getInt(struct),
                    flowLabel.getInt(struct) & FLOW_LABEL_BITS);
        }
        require(
                route != null || !local.needsGlobalRoute(),
                "this port needs a global route; set is_global, and give a GID index of " + local.gids());
        return new AddressVector(
                local.number(), lid.getInt(struct), serviceLevel.getInt(struct) & SERVICE_LEVEL_BITS, route);
    }

    public void write(MemorySegment struct, AddressVector path) {
        port.set(struct, path.port());
        lid.set(struct, path.lid());
        serviceLevel.set(struct, path.serviceLevel());
        AddressVector.GlobalRoute route = path.route();
        if (route != null) {
            isGlobal.set(struct, 1);
            gid.set(struct, route.destination().toBytes());
            gidIndex.set(struct, route.sourceGidIndex());
            hopLimit.set(struct, route.hopLimit());
            trafficClass.set(struct, route.trafficClass());
            flowLabel.set(struct, route.flowLabel());
        }
    }
}
