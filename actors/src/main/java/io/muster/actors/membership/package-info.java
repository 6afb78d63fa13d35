/**
 * Decides which JVMs of the job are dead. Read {@link MembershipActor} first: every source of death
 * ends there, so a new one belongs there too.
 *
 * <p>Everything runs in that actor, on Pekko's dispatcher, except that {@link PortCheck} connects
 * on a thread of its own.
 */
package io.muster.actors.membership;
