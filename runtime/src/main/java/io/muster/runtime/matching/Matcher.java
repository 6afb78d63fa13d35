package io.muster.runtime.matching;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.Communicator.ANY_TAG;

import io.muster.runtime.matching.KeyedQueues.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The two queues of message matching: receives without a message, and messages without a receive.
 * Either side finds its oldest partner in constant time, however many others wait.
 *
 * <p>A pattern has one of four shapes, by which of source and tag are wildcards. A receive is filed
 * under its pattern, and a message looks under each shape that is in use. A message is filed under
 * each shape that some receive has ever asked for.
 */
final class Matcher {
  static final int SHAPES = 4;

  private final KeyedQueues<Receive> posted = new KeyedQueues<>();
  private final KeyedQueues<UnexpectedMessage> unexpected = new KeyedQueues<>();
  private final int[] postedByShape = new int[SHAPES];

  /**
   * The receive that was posted last. It enters {@link #posted} only when another receive is
   * posted, so a program with one receive at a time never uses that table.
   */
  private @Nullable Receive newest;

  private int indexedShapes = 1;
  private int postedCount;
  private int unexpectedCount;
  private long order;

  void post(Receive receive) {
    receive.order = order++;
    Receive previous = newest;
    if (previous != null) {
      posted.add(key(previous.from, previous.tag), previous.node);
      postedByShape[shape(previous.from, previous.tag)]++;
    }
    newest = receive;
    postedCount++;
  }

  /** Removes a receive, and tells whether it was posted. */
  boolean unpost(Receive receive) {
    if (receive == newest) {
      newest = null;
      postedCount--;
      return true;
    }
    if (!receive.node.isQueued()) {
      return false;
    }
    posted.remove(receive.node);
    postedByShape[shape(receive.from, receive.tag)]--;
    postedCount--;
    return true;
  }

  /** Removes and returns the oldest receive that matches a message. */
  @Nullable Receive takeReceive(int source, int tag) {
    Receive oldest = postedCount > (newest == null ? 0 : 1) ? oldestFiled(source, tag) : null;
    if (oldest == null && newest != null && newest.matches(source, tag)) {
      oldest = newest;
    }
    if (oldest != null) {
      unpost(oldest);
    }
    return oldest;
  }

  private @Nullable Receive oldestFiled(int source, int tag) {
    Receive oldest = null;
    for (int shape = 0; shape < SHAPES; shape++) {
      Node<Receive> node = postedByShape[shape] == 0 ? null : posted.first(key(shape, source, tag));
      if (node != null && (oldest == null || node.item.order < oldest.order)) {
        oldest = node.item;
      }
    }
    return oldest;
  }

  void add(UnexpectedMessage arrival) {
    arrival.order = order++;
    for (int shape = 0; shape < SHAPES; shape++) {
      if ((indexedShapes >> shape & 1) != 0) {
        file(arrival, shape);
      }
    }
    unexpectedCount++;
  }

  void remove(UnexpectedMessage arrival) {
    for (int shape = 0; shape < SHAPES; shape++) {
      if ((indexedShapes >> shape & 1) != 0) {
        unexpected.remove(arrival.node(shape));
      }
    }
    unexpectedCount--;
  }

  /**
   * Returns the node of the oldest message that matches a pattern. The later matches follow that
   * node.
   */
  @Nullable Node<UnexpectedMessage> firstArrival(int from, int tag) {
    if (unexpectedCount == 0) {
      return null;
    }
    int shape = shape(from, tag);
    if ((indexedShapes >> shape & 1) == 0) {
      arrivals().forEach(arrival -> file(arrival, shape));
      indexedShapes |= 1 << shape;
    }
    return unexpected.first(key(from, tag));
  }

  /** Returns the receives, oldest first. */
  List<Receive> receives() {
    List<Receive> receives = posted.items();
    if (newest != null) {
      receives.add(newest);
    }
    receives.sort(Comparator.comparingLong(receive -> receive.order));
    return receives;
  }

  /** Returns the messages, oldest first. */
  List<UnexpectedMessage> arrivals() {
    List<UnexpectedMessage> arrivals = new ArrayList<>(new HashSet<>(unexpected.items()));
    arrivals.sort(Comparator.comparingLong(arrival -> arrival.order));
    return arrivals;
  }

  int postedCount() {
    return postedCount;
  }

  int unexpectedCount() {
    return unexpectedCount;
  }

  private void file(UnexpectedMessage arrival, int shape) {
    unexpected.add(key(shape, arrival.source, arrival.tag), arrival.node(shape));
  }

  private static int shape(int from, int tag) {
    return (from == ANY_SOURCE ? 1 : 0) | (tag == ANY_TAG ? 2 : 0);
  }

  private static long key(int shape, int source, int tag) {
    return key((shape & 1) != 0 ? ANY_SOURCE : source, (shape & 2) != 0 ? ANY_TAG : tag);
  }

  private static long key(int from, int tag) {
    return (long) from << 32 | (tag & 0xffffffffL);
  }
}
