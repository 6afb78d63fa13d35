package io.muster.runtime.matching;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.Communicator.ANY_TAG;

import io.muster.MismatchException;
import io.muster.Status;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Operation;
import io.muster.runtime.event.Scope;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.matching.KeyedQueues.Node;
import io.muster.runtime.transport.LocalCopy;
import io.muster.runtime.transport.Sink;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One receive or probe. Fragments go from the link's buffer straight into the user's memory. */
public final class Receive extends Operation implements Sink {
  private static final Span ANY_OBJECT = Span.allocate(ElementType.OBJECT, 0);

  private final Incoming owner;
  final Node<Receive> node = new Node<>(this);

  Span into = Span.EMPTY;
  int first;
  int capacity;
  int from;
  int tag;
  boolean probe;
  long order;

  /** This receive's key among those that have matched and await data, or 0. */
  int token;

  int source;
  int matchedTag;
  int count;
  long stamp;
  boolean eager;

  /**
   * After a pull: the sender's token for the message. {@link #matchNumber} then says how many
   * matches the space had made, including this one.
   */
  int sendToken;

  long matchNumber;

  private @Nullable LocalCopy copy;
  private @Nullable Pieces object;
  private boolean readOnce;
  private @Nullable Status status;

  /**
   * For a receive of an array of any length: an empty array of the right type until the match, and
   * the new array afterwards.
   */
  private @Nullable Span array;

  /** Whether {@link #startExact} started this receive. */
  boolean exact;

  private @Nullable MismatchException misfit;

  /** Whether {@link #startAny} started this receive. */
  boolean takesAny;

  Receive(Incoming owner) {
    this.owner = owner;
  }

  /**
   * Starts to receive up to {@code capacity} elements into a span, from its index {@code first} on.
   */
  public void start(Span into, int first, int capacity, int from, int tag) {
    prepare(into, first, capacity, from, tag, false);
    owner.start(this);
  }

  /** Starts to receive an encoded object of any size. */
  public void startObject(int from, int tag) {
    start(ANY_OBJECT, 0, Integer.MAX_VALUE, from, tag);
  }

  /**
   * Like {@link #startObject}, for a caller that will be the object's {@linkplain
   * Pieces#forSoleReader sole reader}.
   */
  public void startObjectToReadOnce(int from, int tag) {
    readOnce = true;
    startObject(from, tag);
  }

  /**
   * Starts to receive into a new array of the message's length. This receive must not be started
   * again afterwards.
   */
  public void startArray(ElementType type, int from, int tag) {
    array = Span.allocate(type, 0);
    start(array, 0, Envelope.ANY_COUNT, from, tag);
  }

  /**
   * Starts to receive exactly as many elements as the span has. A message of another type or length
   * is consumed too, but its data is dropped and {@link #misfit} says why. Afterwards this receive
   * may be started again only by this method, and only if it had no misfit.
   */
  public void startExact(Span into, int from, int tag) {
    exact = true;
    start(into, 0, into.length(), from, tag);
  }

  /**
   * Starts to receive any message. One that does not fit the span goes to an {@link #overflow}, and
   * then this receive must not be used again.
   */
  public void startAny(Span into, int from, int tag) {
    takesAny = true;
    start(into, 0, into.length(), from, tag);
  }

  /** Makes {@link #allocate} give the message that it has matched an array of its own. */
  void divert(ElementType type) {
    array = Span.allocate(type, 0);
    into = array;
  }

  /** After {@link #startAny}: returns the message if it did not fit, and otherwise null. */
  public @Nullable Span overflow() {
    return array;
  }

  /** Discards the data of the matched message, by writing every element to one scratch element. */
  void drop(ElementType type, MismatchException reason) {
    misfit = reason;
    into = Span.allocate(type, 1).strided(count, 1, 0);
  }

  public @Nullable MismatchException misfit() {
    return misfit;
  }

  public Object array() {
    return Objects.requireNonNull(array).array();
  }

  public void startProbe(int from, int tag) {
    prepare(Span.EMPTY, 0, 0, from, tag, true);
    owner.start(this);
  }

  private void prepare(Span into, int first, int capacity, int from, int tag, boolean probe) {
    reopen();
    this.into = into;
    this.first = first;
    this.capacity = capacity;
    this.from = from;
    this.tag = tag;
    this.probe = probe;
    this.source = from;
    this.matchedTag = ANY_TAG;
    this.count = 0;
    this.stamp = 0;
  }

  boolean matches(int sender, int sentTag) {
    return (from == ANY_SOURCE || from == sender) && (tag == ANY_TAG || tag == sentTag);
  }

  void note(Envelope message) {
    source = message.source;
    matchedTag = message.tag;
    count = message.count;
    stamp = message.stamp;
    eager = message.eager;
  }

  /** Makes room for an object or an array, whose size is known only now. */
  void allocate(byte[] arrayTable) {
    if (into == ANY_OBJECT) {
      object = Pieces.allocate(count, arrayTable, readOnce);
      into = Span.ofObject(object);
    } else if (array != null) {
      array = Span.allocate(array.type(), count);
      into = array;
    }
  }

  /** Forgets a match whose data never began to come. */
  void unmatch() {
    into = object != null ? ANY_OBJECT : into;
    object = null;
  }

  void end(@Nullable RuntimeException failure) {
    if (copy != null) {
      copy.stop();
      copy = null;
    }
    into = Span.EMPTY;
    takesAny = false;
    if (failure != null) {
      object = null;
    }
    settle(failure);
  }

  /**
   * Returns the status of the matched message. If it equals the previous message's status, the same
   * object is returned, so a loop allocates nothing.
   */
  public Status status() {
    Status last = status;
    if (last == null
        || last.source() != source
        || last.tag() != matchedTag
        || last.length() != count) {
      last = new Status(source, matchedTag, count);
      status = last;
    }
    return last;
  }

  public Pieces object() {
    return Objects.requireNonNull(object);
  }

  public int source() {
    return source;
  }

  public int count() {
    return count;
  }

  public int capacity() {
    return capacity;
  }

  public long stamp() {
    return stamp;
  }

  @Override
  public void accept(FrameBuffer frame, int at, int index, int elements) {
    if (!hasFailed()) {
      into.readFrom(frame, at, first + index, elements);
    }
  }

  @Override
  public void expect(LocalCopy coming) {
    copy = coming;
    coming.into(into, first);
  }

  @Override
  public void complete() {
    if (!hasFailed()) {
      owner.finish(this);
    }
  }

  @Override
  public boolean cancel() {
    return !isSettled() && owner.cancel(this);
  }

  @Override
  public WaitReason waitReason() {
    String pattern =
        "from %s, tag %s"
            .formatted(from == ANY_SOURCE ? "any" : from, tag == ANY_TAG ? "any" : tag);
    String call =
        probe
            ? "probe(" + pattern + ")"
            : "receive(" + Envelope.describe(into.type(), capacity) + ", " + pattern + ")";
    List<Integer> others =
        owner.port.ids(
            IntStream.range(0, owner.port.size())
                .filter(rank -> rank != owner.port.rank() && (from == ANY_SOURCE || from == rank))
                .boxed()
                .toList());
    List<Integer> waitsFor = from == ANY_SOURCE ? List.of() : owner.port.ids(List.of(from));
    return new WaitReason(call, waitsFor, others, true, owner.nearMiss(this));
  }

  @Override
  public Scope scope() {
    return owner.port.scope();
  }
}
