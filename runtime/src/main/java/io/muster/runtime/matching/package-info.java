/**
 * Point-to-point messages. It matches each message to a receive by source and tag, sends small
 * messages at once, and holds large ones back until the receiver asks. Read {@link Messaging}
 * first, and then {@link Outgoing} and {@link Incoming}.
 *
 * <p>It runs on whichever thread holds the rank's lock: the caller, or a thread that polls for
 * messages.
 */
package io.muster.runtime.matching;
