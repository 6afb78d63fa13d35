/**
 * Keeps everyone who lacks the job's {@link Secret} out of its ports, and encrypts connections.
 * Read {@link Handshake} first. {@link SecurePort} is the listening side, and {@link JobTls} adds
 * TLS.
 *
 * <p>Each port has a thread that accepts, and each accepted connection gets a thread for its
 * handshake. The dialling side blocks the thread that calls.
 */
package io.muster.actors.security;
