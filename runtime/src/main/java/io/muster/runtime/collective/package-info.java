/**
 * The algorithms of the collective calls. An algorithm writes one member's {@link Schedule} of
 * sends, receives, copies and combines, and {@link Collectives} checks that all members are in the
 * same call. Read {@link Schedule} first. To add a collective, name it in {@link CollectiveKind},
 * write its algorithm in {@link Distribution} or {@link Reductions}, and check its arguments in
 * {@code facade.CollectiveCall}.
 *
 * <p>The caller's thread starts a schedule. After that, whichever thread holds the rank's lock
 * advances it as messages arrive. A user's own op runs without the lock.
 */
package io.muster.runtime.collective;
