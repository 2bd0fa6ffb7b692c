// Headings, sentences and tables, for a terminal or as Markdown.
#pragma once

#include "host/report/text_table.h"

namespace regwave {

class Document {
public:
  enum Format { Text, Markdown };

  Document(llvm::raw_ostream &out, Format format) : out(out), format(format) {}

  void heading(llvm::StringRef text) {
    if (format == Markdown)
      startBlock() << "### " << escapeMarkdown(text) << '\n';
    else
      startBlock() << text << ":\n";
    followsHeading = format == Text;
  }

  /// Each must start with words of regwave's own, because Markdown reads more into the start of a line.
  void lines(llvm::ArrayRef<std::string> texts) {
    startBlock();
    for (const std::string &text : texts)
      out << (format == Text ? text : (texts.size() > 1 ? "- " : "") + escapeMarkdown(text)) << '\n';
  }

  void table(const TextTable &table) { format == Text ? table.print(startBlock()) : table.printMarkdown(startBlock()); }

private:
  llvm::raw_ostream &startBlock() {
    if (!std::exchange(followsHeading, false)) out << '\n';
    return out;
  }

  llvm::raw_ostream &out;
  Format format;
  bool followsHeading = true; ///< Or starts the document. Either way the next block needs no gap.
};

} // namespace regwave
