package io.muster.bootstrap.cli;

import io.muster.bootstrap.process.LaunchException;
import java.util.ArrayList;
import java.util.List;

/** Splits the value of {@code --ssh} at spaces outside quotes. Nothing in it is expanded. */
final class ShellWords {
  private ShellWords() {}

  static List<String> split(String text) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    char quote = 0;
    String ended = text + " ";
    for (int i = 0; i < ended.length(); i++) {
      char c = ended.charAt(i);
      if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
        quote = quote == 0 ? c : 0;
      } else if (quote != 0 || !Character.isWhitespace(c)) {
        word.append(c);
      } else if (!word.isEmpty()) {
        words.add(word.toString());
        word.setLength(0);
      }
    }
    if (quote != 0 || words.isEmpty()) {
      throw LaunchException.usage("the ssh command '" + text + "' is empty or lacks a quote");
    }
    return words;
  }
}
