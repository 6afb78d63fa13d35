package io.muster.runtime.checkpoint;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.muster.runtime.codec.ObjectCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * The file whose presence makes a checkpoint count. Every later release must read what this writes;
 * {@code docs/checkpoint-format.md} describes it.
 *
 * @param parts by rank
 */
public record Manifest(int version, CheckpointName name, LoopIdentity loop, List<Part> parts) {
  /** Covers the encoding of the states as well. */
  public static final int VERSION = ObjectCodec.FORMAT;

  private static final String MAGIC = "muster-checkpoint";
  private static final String CHECKSUM = "crc32c ";
  private static final Pattern FIRST_LINE = Pattern.compile(MAGIC + " (\\d{1,9})\n");
  private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{4})");
  private static final int LAST_LINE_BYTES = lastLine("").length();

  /** One rank's file. */
  public record Part(long bytes, int checksum) {}

  /** A later release wrote the file, so this one cannot tell whether it is sound. */
  public static final class NewerFormatException extends IOException {
    NewerFormatException(String message) {
      super(message);
    }
  }

  public long bytes() {
    return parts.stream().mapToLong(Part::bytes).sum();
  }

  byte[] format() {
    StringBuilder text = new StringBuilder();
    line(text, MAGIC, version);
    line(text, "name", name);
    line(text, "program", loop.program());
    loop.arguments().forEach(argument -> line(text, "argument", argument));
    line(text, "code", loop.code());
    line(text, "run", loop.run());
    line(text, "loop-name", loop.name());
    line(text, "caller", loop.caller());
    line(text, "site", HexFormat.of().toHexDigits(loop.site()));
    line(text, "max-steps", loop.maxSteps());
    for (long entry : loop.captures().entries()) {
      line(text, "capture", HexFormat.of().toHexDigits(entry));
    }
    line(text, "contents", HexFormat.of().toHexDigits(loop.contents()));
    line(text, "position", loop.position());
    parts.forEach(
        part ->
            line(text, "part", part.bytes() + " " + HexFormat.of().toHexDigits(part.checksum())));
    return (text + lastLine(text.toString())).getBytes(US_ASCII);
  }

  private static void line(StringBuilder text, String key, Object value) {
    text.append(key).append(' ');
    for (char c : value.toString().toCharArray()) {
      if (c < ' ' || c > '~' || c == '%') {
        text.append('%').append(HexFormat.of().toHexDigits(c));
      } else {
        text.append(c);
      }
    }
    text.append('\n');
  }

  private static String lastLine(String before) {
    CRC32C checksum = new CRC32C();
    checksum.update(before.getBytes(US_ASCII));
    return CHECKSUM + HexFormat.of().toHexDigits((int) checksum.getValue()) + "\n";
  }

  static Manifest parse(String file, byte[] bytes) throws IOException {
    String text = new String(bytes, US_ASCII);
    Matcher first = FIRST_LINE.matcher(text);
    if (!first.lookingAt()) {
      throw new IOException(file + " does not begin as a manifest does");
    }
    String body = text.substring(0, text.length() - LAST_LINE_BYTES);
    boolean sound = text.equals(body + lastLine(body));
    // A version is believed unless a checksum speaks against it. A later format may have none.
    if (Integer.parseInt(first.group(1)) > VERSION
        && (sound || !text.startsWith(CHECKSUM, body.length()))) {
      throw new NewerFormatException(
          "%s has a newer format, version %s, and this release of Muster reads up to version %s"
              .formatted(file, first.group(1), VERSION));
    } else if (!sound) {
      throw new IOException(file + " fails its checksum");
    }
    Manifest manifest;
    try {
      manifest = parseLines(body);
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new IOException(file + " is malformed: " + e.getMessage(), e);
    }
    if (!manifest.name.manifest().equals(file)) {
      throw new IOException(file + " was written as " + manifest.name.manifest());
    }
    return manifest;
  }

  private static Manifest parseLines(String body) {
    Map<String, List<String>> values = new HashMap<>();
    for (String line : body.lines().toList()) {
      String[] keyAndValue = line.split(" ", 2);
      values
          .computeIfAbsent(keyAndValue[0], key -> new ArrayList<>())
          .add(unescape(keyAndValue[1]));
    }
    List<Part> parts = new ArrayList<>();
    for (String part : values.getOrDefault("part", List.of())) {
      String[] words = part.split(" ", 2);
      parts.add(new Part(Long.parseLong(words[0]), HexFormat.fromHexDigits(words[1])));
    }
    CheckpointName name = CheckpointName.ofFile(only(values, "name") + CheckpointName.MANIFEST);
    if (name == null || parts.isEmpty()) {
      throw new IllegalArgumentException("it needs a name and a part");
    }
    int version = Integer.parseInt(only(values, MAGIC));
    return new Manifest(version, name, parseIdentity(version, values), parts);
  }

  private static LoopIdentity parseIdentity(int version, Map<String, List<String>> values) {
    String program = only(values, "program");
    List<String> arguments = values.getOrDefault("argument", List.of());
    String caller = only(values, "caller");
    long maxSteps = Long.parseLong(only(values, "max-steps"));
    if (version == 1) {
      return new LoopIdentity(program, arguments, caller, maxSteps);
    }
    return new LoopIdentity(
        program,
        arguments,
        only(values, "code"),
        Long.parseLong(only(values, "run")),
        only(values, "loop-name"),
        caller,
        HexFormat.fromHexDigitsToLong(only(values, "site")),
        maxSteps,
        Captures.of(
            values.getOrDefault("capture", List.of()).stream()
                .mapToLong(HexFormat::fromHexDigitsToLong)),
        HexFormat.fromHexDigitsToLong(only(values, "contents")),
        Integer.parseInt(only(values, "position")));
  }

  private static String only(Map<String, List<String>> values, String key) {
    List<String> found = values.getOrDefault(key, List.of());
    if (found.size() != 1) {
      throw new IllegalArgumentException("it needs one line of " + key);
    }
    return found.get(0);
  }

  private static String unescape(String value) {
    return ESCAPE
        .matcher(value)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    String.valueOf((char) HexFormat.fromHexDigits(escape.group(1)))));
  }
}
