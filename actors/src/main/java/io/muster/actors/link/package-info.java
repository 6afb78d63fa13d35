/**
 * Connects this JVM to the others by shared memory, TCP or Pekko remoting, and resumes a link after
 * its connection breaks. Read {@link TransportActor} first, and then {@link Connection}.
 *
 * <p>The transport actor, on Pekko's dispatcher, decides when a link opens and closes. Short-lived
 * threads do the blocking work of connecting. Frames are moved by whichever thread sends or polls,
 * under the JVM's lock.
 */
package io.muster.actors.link;
