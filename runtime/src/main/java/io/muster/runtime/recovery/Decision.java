package io.muster.runtime.recovery;

import java.util.List;

/**
 * What an agreement decides: the vote of every member but the dead, in member order.
 *
 * @param round 0 for the tree, or one more than the coordinator that proposed it
 */
public record Decision(int round, List<Vote> votes, List<Integer> failed) {}
