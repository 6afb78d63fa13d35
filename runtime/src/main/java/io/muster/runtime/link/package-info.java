/**
 * Carries frames of bytes between two JVMs, in order and exactly once. Read {@link Link} first.
 * {@link Ring} is the buffer behind shared memory, and {@link StreamLink} adds acknowledgements to
 * a carrier that can lose bytes. The sockets and the mapped files are in the module {@code actors}.
 *
 * <p>It runs on whichever thread holds the JVM's lock, and never blocks. The two ends of a ring may
 * be in different processes.
 */
package io.muster.runtime.link;
