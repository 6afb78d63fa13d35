/**
 * One member's end of a communicator: its group, who has failed, and the routes from arriving
 * messages to the protocols. It also closes communicators, and makes new ones after a failure. Read
 * {@link Endpoint} first, and then {@link Protocols}.
 *
 * <p>It runs on whichever thread holds the rank's lock: a caller, a thread that polls for messages,
 * or the rank's actor with the notice of a death.
 */
package io.muster.runtime.communicator;
