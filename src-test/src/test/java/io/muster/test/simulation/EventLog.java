package io.muster.test.simulation;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.CRC32;

/** What happened in one simulation: its story, and a digest of that and of every byte sent. */
final class EventLog {
  private final EventQueue eventQueue;
  private final List<String> story = new ArrayList<>();
  private final SortedMap<String, Integer> counts = new TreeMap<>();
  private final CRC32 digest = new CRC32();

  EventLog(EventQueue eventQueue) {
    this.eventQueue = eventQueue;
  }

  /** {@code event} is a fixed phrase, by which it is counted. */
  void note(String event, Object detail) {
    String line = eventQueue.now() / 1000 + " us  " + event + ": " + detail;
    story.add(line);
    counts.merge(event, 1, Integer::sum);
    digest.update(line.getBytes(StandardCharsets.UTF_8));
  }

  void sent(byte[] bytes) {
    digest.update(bytes);
  }

  List<String> story() {
    return story;
  }

  Map<String, Integer> counts() {
    return counts;
  }

  long digest() {
    return digest.getValue();
  }
}
