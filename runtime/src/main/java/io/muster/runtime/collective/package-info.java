/**
 * The algorithms of the collective calls. An algorithm writes one member's {@link Schedule} of
 * sends, receives, copies and combines, and {@link Collectives} checks that all members are in the
 * same call. Read {@link Schedule} first. To add a collective, declare it in {@code Communicator},
 * name it in {@link CollectiveKind}, and write its algorithm in {@link Distribution} or {@link
 * Reductions}. Check its arguments in {@code facade.CollectiveCall}, and run it from {@code
 * facade.CommunicatorFacade}. If the members' lengths may differ, follow {@code
 * facade.SparseAllToAll}, which exchanges them first, and add a case to {@code Signature.describe}.
 *
 * <p>The caller's thread starts a schedule. After that, whichever thread holds the rank's lock
 * advances it as messages arrive. A user's own op runs without the lock.
 */
package io.muster.runtime.collective;
