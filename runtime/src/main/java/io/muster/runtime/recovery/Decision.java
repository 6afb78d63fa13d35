package io.muster.runtime.recovery;

import java.util.List;

/**
 * What an agreement decides: the vote of every member but the dead, in member order.
 *
 * @param round how many deaths were known when it was last proposed
 */
public record Decision(int round, List<Vote> votes, List<Integer> failed) {}
