/**
 * Reaches other hosts by {@code ssh} or {@code srun}, sends them the job's jars, and starts their
 * agents. Read {@link RemoteHost} first.
 *
 * <p>The launcher prepares hosts in parallel, and one thread at a time uses each host's {@link
 * RemoteShell}. {@link TunnelMain} is a process of its own on the other host.
 */
package io.muster.bootstrap.ssh;
