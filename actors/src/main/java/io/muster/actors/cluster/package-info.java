/**
 * Makes a JVM, or a host's agent, a member of the job's Pekko Cluster, and decides which side of a
 * partition goes on. Read {@link MemberActor} first.
 *
 * <p>The actors run on Pekko's dispatcher. Questions to and from a {@link ContactPoint} block, so
 * they have threads of their own.
 */
package io.muster.actors.cluster;
