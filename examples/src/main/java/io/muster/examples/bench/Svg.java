package io.muster.examples.bench;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** A drawing on white, in pixels from its upper left corner. */
public final class Svg {
  /** A corner of a {@link #polyline}. */
  public record Point(double x, double y) {}

  private final StringBuilder body = new StringBuilder();

  public void line(double x1, double y1, double x2, double y2, String color) {
    body.append(
        "<line x1=\"%s\" y1=\"%s\" x2=\"%s\" y2=\"%s\" stroke=\"%s\"/>\n"
            .formatted(number(x1), number(y1), number(x2), number(y2), color));
  }

  /** Joins the points in their order, and marks each. */
  public void polyline(List<Point> points, String color) {
    String corners =
        points.stream()
            .map(it -> number(it.x()) + "," + number(it.y()))
            .collect(Collectors.joining(" "));
    body.append(
        "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\"/>\n"
            .formatted(corners, color));
    points.forEach(it -> dot(it.x(), it.y(), color));
  }

  public void dot(double x, double y, String color) {
    body.append(
        "<circle cx=\"%s\" cy=\"%s\" r=\"3.5\" fill=\"%s\"/>\n"
            .formatted(number(x), number(y), color));
  }

  /** The words are written as they are, so they must need no escaping. */
  public void text(double x, double y, String anchor, int size, String color, String words) {
    body.append(
        "<text x=\"%s\" y=\"%s\" text-anchor=\"%s\" font-size=\"%s\" fill=\"%s\">%s</text>\n"
            .formatted(number(x), number(y), anchor, size, color, words));
  }

  /** Returns the text of a file with all that has been drawn. */
  public String document(int width, int height) {
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s" \
        viewBox="0 0 %1$s %2$s" font-family="sans-serif">
        <rect width="%1$s" height="%2$s" fill="white"/>
        %3$s</svg>
        """,
        width,
        height,
        body);
  }

  private static String number(double value) {
    return String.format(Locale.ROOT, "%.1f", value);
  }
}
