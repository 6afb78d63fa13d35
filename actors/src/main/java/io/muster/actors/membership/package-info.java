/**
 * Decides which JVMs of the job are alive. Read {@link MembershipActor} first: every source of
 * death ends there. It takes a {@code Dead} message as proof that a process has ended. So under a
 * launcher, a new source of death has the suspect JVM killed, and the launcher's {@code Supervisor}
 * then announces the death. Without a launcher, a source that has such proof calls {@code
 * Node.provenDead}. {@link MemberActor} makes a JVM, or a host's agent, a member of the job's Pekko
 * Cluster, and {@link MajorityRule} decides which side of a partition goes on.
 *
 * <p>The actors run on Pekko's dispatcher. {@link ContactPoint} and {@link PortCheck} block on
 * sockets, so they have threads of their own.
 */
package io.muster.actors.membership;
