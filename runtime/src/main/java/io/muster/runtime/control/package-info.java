/**
 * What the protocols have in common. A protocol sends typed records, called control messages,
 * through the {@link Port} of its communicator, and {@link ControlCodec} turns those into bytes.
 * Read {@link Port} first.
 *
 * <p>It runs on whichever thread holds the lock of the protocol that uses it. It never runs users'
 * code.
 */
package io.muster.runtime.control;
