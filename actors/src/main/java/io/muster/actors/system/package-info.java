/**
 * Configures and starts Muster's private ActorSystems, apart from any that the host application
 * has. It also reads the limits of the process's control groups. Read {@link ActorSystems} first,
 * and then {@link PekkoConfig}.
 *
 * <p>A system is started on a short-lived thread, so that Pekko leaves no thread-locals on a user's
 * thread. Its timers run on its scheduler's thread.
 */
package io.muster.actors.system;
