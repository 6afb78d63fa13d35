/**
 * Holds the few types that the other packages of this module share: what a node starts from, how
 * JVMs reach each other, and what a JVM may ask of its launcher. Read {@link NodeSpec} first.
 *
 * <p>The package starts no thread, and any thread may use its types.
 */
package io.muster.actors.spec;
