package io.muster.actors.system;

import io.muster.actors.security.SecurePort;

/**
 * The ports of a JVM that others may join through, which it has before it has a node.
 *
 * @param shared takes links, probes and joins; the node closes it
 * @param cluster for Pekko's remoting, or 0 for any
 * @param fixed whether the user chose them, as in a job from {@code Builder.cluster}
 */
public record NodePorts(SecurePort shared, int cluster, boolean fixed) {}
