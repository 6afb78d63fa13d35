/**
 * Decides which JVMs of the job are alive. Read {@link MembershipActor} first: every source of
 * death ends there, so a new one belongs there too. {@link MemberActor} makes a JVM, or a host's
 * agent, a member of the job's Pekko Cluster, and {@link MajorityRule} decides which side of a
 * partition goes on.
 *
 * <p>The actors run on Pekko's dispatcher. {@link ContactPoint} and {@link PortCheck} block on
 * sockets, so they have threads of their own.
 */
package io.muster.actors.membership;
