/**
 * Decides which JVMs of the job are alive. Read {@link MembershipActor} first: every source of
 * death ends there. It takes a {@code Dead} message as proof that a process has ended. So under a
 * launcher, a new source of death has the suspect JVM killed, and the launcher's {@code Supervisor}
 * then announces the death, which arrives through {@code Node.provenDead}. Without a launcher, the
 * actor watches for proof itself, as with {@link ProcessWatch}, and tells its peers. {@link
 * MemberActor} makes a JVM, or a host's agent, a member of the job's Pekko Cluster, and {@link
 * MajorityRule} decides which side of a partition goes on.
 *
 * <p>The actors run on Pekko's dispatcher. {@link ContactPoint} and {@link PortCheck} block on
 * sockets, so they have threads of their own.
 */
package io.muster.actors.membership;
