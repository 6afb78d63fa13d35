package io.muster.actors.system;

import io.muster.actors.security.SecurePort;

/**
 * The ports of a JVM without a launcher. The JVM needs them to find its job, so it has them before
 * it has a node.
 *
 * @param shared takes links, probes and joins; the node closes it
 * @param cluster for Pekko's remoting, or 0 for any
 * @param fixed whether the user chose them, as in a job from {@code Builder.cluster}
 */
public record NodePorts(SecurePort shared, int cluster, boolean fixed) {}
