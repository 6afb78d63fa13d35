package io.muster.runtime.collective;

import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The algorithms that move data without combining it. Each writes one member's schedule. */
public final class Distribution {
  /** From this block size on, bandwidth matters more than the number of messages. */
  static final int LARGE_BLOCK_BYTES = 16 << 10;

  /** Up to this block size, an all-to-all forwards blocks in order to send fewer messages. */
  static final int TINY_BLOCK_BYTES = 256;

  private Distribution() {}

  /**
   * The dissemination barrier. Each round doubles the number of members before this one that it has
   * heard from, directly or through others.
   */
  public static void barrier(Schedule s) {
    for (int distance = 1; distance < s.size(); distance *= 2) {
      s.send(s.shifted(s.rank(), distance), Span.EMPTY, 0, 0);
      s.receive(s.shifted(s.rank(), -distance), Span.EMPTY, 0, 0);
      s.await();
    }
  }

  /** Small data goes down a binomial tree. Large data is scattered and then all-gathered. */
  public static void broadcast(Schedule s, Span data, int root) {
    if (s.size() > 2 && isLarge(s, data.type(), data.length())) {
      Blocks blocks = Blocks.even(s.size(), data.length());
      if (s.rank() == root) {
        sendBlocks(s, data, blocks);
      } else {
        s.receive(root, data, blocks.start(s.rank()), blocks.count(s.rank()));
      }
      s.await();
      spread(s, data, blocks, root);
      return;
    }
    int place = s.shifted(s.rank(), -root);
    if (place != 0) {
      s.receive(s.shifted(s.rank(), -reach(s, place)), data, 0, data.length());
      s.await();
    }
    for (int distance = reach(s, place) / 2; distance > 0; distance /= 2) {
      if (place + distance < s.size()) {
        s.send(s.shifted(s.rank(), distance), data, 0, data.length());
      }
    }
  }

  /**
   * Small blocks go up a binomial tree, and large blocks go straight to the root. Only the root
   * uses {@code into}.
   */
  public static void gather(Schedule s, Span data, Span into, Blocks blocks, int root) {
    int me = s.rank();
    if (isLarge(s, data.type(), blocks.total())) {
      if (me == root) {
        receiveBlocks(s, into, blocks);
        s.copy(data, 0, into, blocks.start(me), data.length());
      } else {
        s.send(root, data, 0, data.length());
      }
      return;
    }
    int place = s.shifted(me, -root);
    int length = subtreeLength(s, blocks, me, place);
    Span subtree = s.scratch(data.type(), length);
    s.copy(data, 0, subtree, 0, data.length());
    for (int distance = 1;
        distance < reach(s, place) && place + distance < s.size();
        distance *= 2) {
      int child = s.shifted(me, distance);
      s.receive(
          child,
          subtree,
          blocks.across(me, distance),
          subtreeLength(s, blocks, child, place + distance));
    }
    s.await();
    if (me == root) {
      int beforeWrap = length - blocks.start(root);
      s.copy(subtree, 0, into, blocks.start(root), beforeWrap);
      s.copy(subtree, beforeWrap, into, 0, blocks.start(root));
    } else {
      s.send(s.shifted(me, -reach(s, place)), subtree, 0, length);
    }
  }

  /** The reverse of {@link #gather}. Only the root uses {@code data}. */
  public static void scatter(Schedule s, Span data, Span into, Blocks blocks, int root) {
    int me = s.rank();
    if (isLarge(s, into.type(), blocks.total())) {
      if (me == root) {
        sendBlocks(s, data, blocks);
        s.copy(data, blocks.start(me), into, 0, into.length());
      } else {
        s.receive(root, into, 0, into.length());
      }
      return;
    }
    int place = s.shifted(me, -root);
    int length = subtreeLength(s, blocks, me, place);
    Span subtree = s.scratch(into.type(), length);
    if (me == root) {
      int beforeWrap = length - blocks.start(root);
      s.copy(data, blocks.start(root), subtree, 0, beforeWrap);
      s.copy(data, 0, subtree, beforeWrap, blocks.start(root));
    } else {
      s.receive(s.shifted(me, -reach(s, place)), subtree, 0, length);
      s.await();
    }
    for (int distance = reach(s, place) / 2; distance > 0; distance /= 2) {
      if (place + distance < s.size()) {
        int child = s.shifted(me, distance);
        s.send(
            child,
            subtree,
            blocks.across(me, distance),
            subtreeLength(s, blocks, child, place + distance));
      }
    }
    s.copy(subtree, 0, into, 0, into.length());
  }

  /**
   * For a call in which only the root knows the counts. Broadcasts the root's counts, checks this
   * member's length against them, and lets {@code then} write the remaining instructions.
   */
  public static void withRootsBlocks(
      Schedule s, @Nullable Blocks blocks, int root, int ownLength, Consumer<Blocks> then) {
    int[] counts = s.rank() == root ? Objects.requireNonNull(blocks).counts() : new int[s.size()];
    broadcast(s, Span.of(counts), root);
    s.thenRepeat(
        1,
        stage -> {
          if (counts[s.rank()] == ownLength) {
            then.accept(Blocks.counted(s.size(), counts, Arrays.stream(counts).sum()));
          } else {
            s.refuse(
                "rank %s counts %s elements for rank %s, whose slice has %s"
                    .formatted(root, counts[s.rank()], s.rank(), ownLength));
          }
        });
  }

  public static void allGather(Schedule s, Span data, Span into, Blocks blocks) {
    s.copy(data, 0, into, blocks.start(s.rank()), data.length());
    spread(s, into, blocks, Signature.NO_ROOT);
  }

  /**
   * Bruck's all-gather, in place. A member that holds k blocks, starting with its own, receives the
   * next k. This takes the fewest rounds and moves each block to each member once, so it serves
   * every size.
   *
   * @param full the rank of a member that has all blocks already, and so receives none
   */
  private static void spread(Schedule s, Span all, Blocks blocks, int full) {
    int me = s.rank();
    for (int held = 1; held < s.size(); held *= 2) {
      int more = Math.min(held, s.size() - held);
      int to = s.shifted(me, -held);
      int from = s.shifted(me, held);
      if (to != full) {
        int beforeWrap = Math.min(more, s.size() - me);
        s.send(to, all, blocks.start(me), blocks.across(me, beforeWrap));
        if (beforeWrap < more) {
          s.send(to, all, 0, blocks.start(more - beforeWrap));
        }
      }
      if (me != full) {
        int beforeWrap = Math.min(more, s.size() - from);
        s.receive(from, all, blocks.start(from), blocks.across(from, beforeWrap));
        if (beforeWrap < more) {
          s.receive(from, all, 0, blocks.start(more - beforeWrap));
        }
      }
      s.await();
    }
  }

  /**
   * An all-to-all of equal blocks. Each block goes straight to its receiver, unless the blocks are
   * tiny. Tiny blocks go by Bruck's algorithm, which takes one round for each bit of a rank.
   */
  public static void allToAll(Schedule s, Span data, Span into) {
    int n = s.size();
    int each = data.length() / n;
    if (n < 4 || data.type().bytes(each) > TINY_BLOCK_BYTES) {
      Blocks blocks = Blocks.even(n, data.length());
      allToAll(s, data, blocks, into, blocks);
      return;
    }
    // The block in slot i must travel i ranks on. It moves once for each bit that is set in i.
    Span slots = s.scratch(data.type(), data.length());
    Span leaving = s.scratch(data.type(), data.length());
    Span coming = s.scratch(data.type(), data.length());
    int own = s.rank() * each;
    s.copy(data, own, slots, 0, data.length() - own);
    s.copy(data, 0, slots, data.length() - own, own);
    for (int bit = 1; bit < n; bit *= 2) {
      int packed = 0;
      for (int slot = bit; slot < n; slot += 2 * bit) {
        int run = Math.min(bit, n - slot) * each;
        s.copy(slots, slot * each, leaving, packed, run);
        packed += run;
      }
      s.send(s.shifted(s.rank(), bit), leaving, 0, packed);
      s.receive(s.shifted(s.rank(), -bit), coming, 0, packed);
      s.await();
      for (int slot = bit; slot < n; slot += 2 * bit) {
        s.copy(
            coming,
            slot / 2 / bit * bit * each,
            slots,
            slot * each,
            Math.min(bit, n - slot) * each);
      }
    }
    for (int slot = 0; slot < n; slot++) {
      s.copy(slots, slot * each, into, s.shifted(s.rank(), -slot) * each, each);
    }
  }

  public static void allToAll(Schedule s, Span data, Blocks sent, Span into, Blocks received) {
    receiveBlocks(s, into, received);
    sendBlocks(s, data, sent);
    s.copy(data, sent.start(s.rank()), into, received.start(s.rank()), sent.count(s.rank()));
  }

  /** One member sends to another. Every other member makes the call too, and does nothing. */
  public static void pass(Schedule s, Span data, int from, int to) {
    if (s.rank() == from) {
      s.send(to, data, 0, data.length());
    } else if (s.rank() == to) {
      s.receive(from, data, 0, data.length());
    }
  }

  static boolean isLarge(Schedule s, ElementType type, int total) {
    return type.bytes(total) >= (long) LARGE_BLOCK_BYTES * s.size();
  }

  private static void sendBlocks(Schedule s, Span data, Blocks blocks) {
    for (int distance = 1; distance < s.size(); distance++) {
      int to = s.shifted(s.rank(), distance);
      s.send(to, data, blocks.start(to), blocks.count(to));
    }
  }

  private static void receiveBlocks(Schedule s, Span into, Blocks blocks) {
    for (int distance = 1; distance < s.size(); distance++) {
      int from = s.shifted(s.rank(), -distance);
      s.receive(from, into, blocks.start(from), blocks.count(from));
    }
  }

  /**
   * For a place in a binomial tree, returns the distance to its parent. That is also the most
   * members that its subtree can have.
   */
  private static int reach(Schedule s, int place) {
    return place == 0 ? Integer.highestOneBit(2 * s.size() - 1) : Integer.lowestOneBit(place);
  }

  private static int subtreeLength(Schedule s, Blocks blocks, int rank, int place) {
    return blocks.across(rank, Math.min(reach(s, place), s.size() - place));
  }
}
