package io.muster.runtime.matching;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * First-in, first-out queues found by a {@code long} key. Adding, finding and removing take
 * constant time, and allocate nothing once warm: nodes belong to their items, and a few emptied
 * queues are kept for reuse.
 */
final class KeyedQueues<T> {
  private static final int MAX_SPARES = 16;

  private @Nullable Queue<T>[] table = newTable(8);
  private int queues;
  private @Nullable Queue<T> spares;
  private int spareCount;

  static final class Node<T> {
    final T item;
    private @Nullable Queue<T> queue;
    private @Nullable Node<T> previous;
    private @Nullable Node<T> next;

    Node(T item) {
      this.item = item;
    }

    boolean isQueued() {
      return queue != null;
    }

    @Nullable Node<T> next() {
      return next;
    }
  }

  private static final class Queue<T> {
    long key;
    @Nullable Node<T> head;
    @Nullable Node<T> tail;
    @Nullable Queue<T> chain;
  }

  @Nullable Node<T> first(long key) {
    Queue<T> queue = find(key);
    return queue == null ? null : queue.head;
  }

  void add(long key, Node<T> node) {
    Queue<T> queue = find(key);
    if (queue == null) {
      queue = create(key);
    }
    node.queue = queue;
    node.previous = queue.tail;
    if (queue.tail == null) {
      queue.head = node;
    } else {
      queue.tail.next = node;
    }
    queue.tail = node;
  }

  void remove(Node<T> node) {
    Queue<T> queue = node.queue;
    if (queue == null) {
      return;
    }
    if (node.previous == null) {
      queue.head = node.next;
    } else {
      node.previous.next = node.next;
    }
    if (node.next == null) {
      queue.tail = node.previous;
    } else {
      node.next.previous = node.previous;
    }
    node.queue = null;
    node.previous = null;
    node.next = null;
    if (queue.head == null) {
      discard(queue);
    }
  }

  List<T> items() {
    List<T> items = new ArrayList<>();
    for (Queue<T> first : table) {
      for (Queue<T> queue = first; queue != null; queue = queue.chain) {
        for (Node<T> node = queue.head; node != null; node = node.next) {
          items.add(node.item);
        }
      }
    }
    return items;
  }

  private @Nullable Queue<T> find(long key) {
    Queue<T> queue = table[slot(key)];
    while (queue != null && queue.key != key) {
      queue = queue.chain;
    }
    return queue;
  }

  private Queue<T> create(long key) {
    if (++queues > table.length) {
      grow();
    }
    Queue<T> queue = spares;
    if (queue == null) {
      queue = new Queue<>();
    } else {
      spares = queue.chain;
      spareCount--;
    }
    queue.key = key;
    link(queue);
    return queue;
  }

  private void link(Queue<T> queue) {
    int slot = slot(queue.key);
    queue.chain = table[slot];
    table[slot] = queue;
  }

  private void discard(Queue<T> queue) {
    int slot = slot(queue.key);
    Queue<T> before = table[slot];
    if (before == queue) {
      table[slot] = queue.chain;
    }
    for (; before != null && before != queue; before = before.chain) {
      if (before.chain == queue) {
        before.chain = queue.chain;
        break;
      }
    }
    queues--;
    if (spareCount < MAX_SPARES) {
      queue.chain = spares;
      spares = queue;
      spareCount++;
    }
  }

  private void grow() {
    @Nullable Queue<T>[] old = table;
    table = newTable(old.length * 2);
    for (Queue<T> first : old) {
      for (Queue<T> queue = first, next; queue != null; queue = next) {
        next = queue.chain;
        link(queue);
      }
    }
  }

  private int slot(long key) {
    return (int) ((key * 0x9e3779b97f4a7c15L) >>> Long.numberOfLeadingZeros(table.length - 1L));
  }

  @SuppressWarnings("unchecked")
  private static <T> @Nullable Queue<T>[] newTable(int size) {
    return (Queue<T>[]) new Queue<?>[size];
  }
}
