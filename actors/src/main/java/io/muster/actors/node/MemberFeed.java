package io.muster.actors.node;

import io.muster.Job;
import io.muster.Job.Member;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Keeps the list of a job's members, and brings each new one to the listeners. Thread-safe. */
final class MemberFeed {
  private static final int MAX_LISTS_BEHIND = 1024;

  private final Executor threads;
  private final Consumer<String> warn;
  private final List<Subscriber> subscribers = new ArrayList<>();
  private List<Member> latest = List.of();
  private boolean running = true;

  MemberFeed(Executor threads, Consumer<String> warn) {
    this.threads = threads;
    this.warn = warn;
  }

  synchronized void update(List<Member> members) {
    if (running) {
      publish(List.copyOf(members));
    }
  }

  /**
   * The node has begun to stop. The listeners get their empty list only at the {@link #end}, when
   * the ports are free, so that a listener can join afresh.
   */
  synchronized void onStopping() {
    running = false;
  }

  synchronized void end() {
    publish(List.of());
    subscribers.clear();
  }

  private void publish(List<Member> members) {
    if (!members.equals(latest)) {
      latest = members;
      subscribers.forEach(subscriber -> subscriber.add(members));
    }
  }

  synchronized boolean isRunning() {
    return running;
  }

  synchronized List<Member> members() {
    return running ? latest : List.of();
  }

  Job.Subscription subscribe(Consumer<List<Member>> listener) {
    Subscriber subscriber = new Subscriber(listener);
    List<Member> first;
    synchronized (this) {
      first = latest;
      subscribers.add(subscriber);
    }
    subscriber.deliver(first);
    subscriber.resume();
    return subscriber;
  }

  private final class Subscriber implements Job.Subscription {
    private final Consumer<List<Member>> listener;
    private final ArrayDeque<List<Member>> due = new ArrayDeque<>();

    /** Whether some thread will look at the queue. At first that is the one that subscribes. */
    private boolean delivering = true;

    Subscriber(Consumer<List<Member>> listener) {
      this.listener = listener;
    }

    void add(List<Member> members) {
      if (due.size() == MAX_LISTS_BEHIND) {
        due.remove();
      }
      due.add(members);
      if (!delivering) {
        resume();
      }
    }

    void resume() {
      synchronized (MemberFeed.this) {
        List<Member> next = due.poll();
        delivering = next != null;
        if (next != null) {
          threads.execute(
              () -> {
                deliver(next);
                resume();
              });
        }
      }
    }

    void deliver(List<Member> members) {
      try {
        listener.accept(members);
      } catch (RuntimeException | Error e) {
        warn.accept("a listener of Job.onChange threw " + e);
      }
    }

    @Override
    public void close() {
      synchronized (MemberFeed.this) {
        subscribers.remove(this);
        due.clear();
      }
    }
  }
}
