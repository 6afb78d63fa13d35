package io.muster.runtime.transport;

/** The kinds of message. Each kind travels in one {@link Lane}. */
public enum Kind {
  /** Stands in for a message that was withdrawn before it left. */
  NOTHING(Lane.MESSAGE),
  /** A message with its data. */
  EAGER(Lane.MESSAGE),
  /** A message whose data waits at the sender. */
  ENVELOPE(Lane.MESSAGE),
  /** Asks for the data behind an envelope. */
  PULL(Lane.MESSAGE),
  DATA(Lane.BULK),
  /** Gives a sender back the credit that its eager messages have used. */
  CREDIT(Lane.MESSAGE),
  CONTROL(Lane.MESSAGE),
  BULKY_CONTROL(Lane.OBJECT),
  GET(Lane.WINDOW),
  ACCUMULATE(Lane.WINDOW),
  GET_AND_ACCUMULATE(Lane.WINDOW),
  FETCH_AND_OP(Lane.WINDOW),
  COMPARE_AND_EXCHANGE(Lane.WINDOW),
  WINDOW_REPLY(Lane.WINDOW);

  private static final Kind[] BY_CODE = values();

  private final Lane lane;

  Kind(Lane lane) {
    this.lane = lane;
  }

  static Kind ofCode(int code) {
    if (code >= BY_CODE.length) {
      throw new IllegalStateException("a frame holds a message of the unknown kind " + code);
    }
    return BY_CODE[code];
  }

  /** Tells whether this is a tagged message, or the data behind one. */
  boolean isMatched() {
    return this == EAGER || this == ENVELOPE || this == DATA;
  }

  /**
   * Tells whether only matching handles this kind, so that it can go straight into the queue of
   * another rank of this JVM.
   */
  boolean isBetweenRanks() {
    return this == EAGER || this == ENVELOPE || this == PULL || this == CREDIT;
  }

  public boolean isControl() {
    return this == CONTROL || this == BULKY_CONTROL;
  }

  public Lane lane() {
    return lane;
  }
}
