/**
 * Moves messages of any size between the members of communicators. It cuts a message into frames
 * for a link to another JVM, or hands it straight to another rank of this JVM. Read {@link
 * Transport} first, and then {@link Station} for the way within a JVM.
 *
 * <p>The way over links runs on whichever thread holds the JVM's lock. A message between two ranks
 * of one JVM needs only the sender's lock, and any waiting thread may help to copy a large one.
 */
package io.muster.runtime.transport;
