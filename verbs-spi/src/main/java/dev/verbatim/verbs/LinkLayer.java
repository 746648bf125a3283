package dev.verbatim.verbs;

/** What a port is plugged into, which decides how peers are addressed. */
public enum LinkLayer {
    /** Peers are addressed by LID within a subnet, and by GID between subnets. */
    INFINIBAND,
    /** RoCE: peers are addressed by GID. */
    ETHERNET
}
