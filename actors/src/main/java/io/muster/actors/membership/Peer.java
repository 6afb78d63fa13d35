package io.muster.actors.membership;

/** A member of the job's cluster, and where its {@link ContactPoint} listens. */
public record Peer(int index, String address, int port) {}
