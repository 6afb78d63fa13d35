/**
 * Which JVMs are in the job. The {@link Roster} records them, {@link Admissions} lets a new one
 * into a running job, and {@link MembershipMessage} is what JVMs tell each other about deaths and
 * goodbyes. Read {@link Roster} first. Nothing here declares a JVM dead: only {@code
 * MembershipActor} in the module {@code actors} does. That actor's package says where a new source
 * of death goes.
 *
 * <p>It runs on whichever thread holds the JVM's lock.
 */
package io.muster.runtime.membership;
