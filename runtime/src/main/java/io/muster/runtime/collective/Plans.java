package io.muster.runtime.collective;

import org.jspecify.annotations.Nullable;

/**
 * Keeps the instructions of one member's recent collectives, so that a loop runs each algorithm
 * only in its first turns. A kept list of instructions is a <em>plan</em>. There are at most
 * {@value #SLOTS} plans of at most {@value #MAX_INSTRUCTIONS} instructions each.
 *
 * <p>A call's <em>shape</em> is its {@link Signature} and a few bits that describe the layout of
 * its spans. The shape decides every instruction, and its hash chooses a slot here. A plan is made
 * only when the same shape comes to its slot twice in a row, so calls whose shapes keep changing
 * allocate nothing here.
 */
final class Plans {
  private static final int SLOT_BITS = 5;
  private static final int SLOTS = 1 << SLOT_BITS;
  private static final int MAX_INSTRUCTIONS = 128;

  private final @Nullable Plan[] plans = new Plan[SLOTS];
  private final long[] lastSeen = new long[SLOTS];

  /** The instructions for one shape. Immutable, so any number of schedules may share a plan. */
  static final class Plan {
    final long signature;
    final int layout;
    final Instruction[] instructions;

    /** The lengths of the scratch that the instructions use, all of the call's element type. */
    final int[] scratchLengths;

    private Plan(long signature, int layout, Instruction[] instructions, int[] scratchLengths) {
      this.signature = signature;
      this.layout = layout;
      this.instructions = instructions;
      this.scratchLengths = scratchLengths;
    }
  }

  @Nullable Plan find(long signature, int layout) {
    Plan plan = plans[slotOf(signature, layout)];
    if (plan != null && plan.signature == signature && plan.layout == layout) {
      lastSeen[slotOf(signature, layout)] = signature;
      return plan;
    }
    return null;
  }

  /**
   * Offers the instructions that an algorithm has written for a shape without a plan. They are
   * copied into a plan if the slot's previous call had the same signature.
   */
  void offer(long signature, int layout, Instruction[] instructions, int count, Operands operands) {
    int slot = slotOf(signature, layout);
    if (lastSeen[slot] == signature && count <= MAX_INSTRUCTIONS) {
      Instruction[] copies = new Instruction[count];
      for (int i = 0; i < count; i++) {
        copies[i] = instructions[i].copy();
      }
      plans[slot] = new Plan(signature, layout, copies, operands.scratchLengths());
    }
    lastSeen[slot] = signature;
  }

  private static int slotOf(long signature, int layout) {
    long mixed = (signature + layout * 0x10001L) * 0x9E3779B97F4A7C15L;
    return (int) (mixed >>> (Long.SIZE - SLOT_BITS));
  }
}
