/**
 * One JVM's runs and calls, from their opening to their agreed end, and the ranks that take part in
 * them. Read {@link Engine} first: it holds all of the JVM's protocol state, and the module {@code
 * actors} feeds it. Then read {@link Run} and {@link Calls}.
 *
 * <p>It runs on whichever thread holds the JVM's lock: a caller, a thread that polls for messages,
 * or an actor. {@link OffLock} moves slow work, such as reading stacks, to other threads.
 */
package io.muster.runtime.run;
