import { useEffect, useId, useRef, type ReactNode } from "react";
import { createPortal } from "react-dom";
import { create } from "zustand";
import { askNatively } from "../backend/native";
import { currentText, useText } from "../i18n/language";

interface Props {
  title: string;
  size?: "wide" | "large";
  onCancel: () => void;
  children: ReactNode;
}

/** A modal dialog. The control marked `data-initial-focus`, or else its code editor, takes the focus. */
export function Dialog({ title, size, onCancel, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("[data-initial-focus], .cm-content")?.focus();
  }, []);
  return createPortal(
    <dialog ref={dialog} className={`dialog ${size ?? ""}`} aria-labelledby={titleId} onClose={onCancel}>
      <h2 id={titleId}>{title}</h2>
      {children}
    </dialog>,
    document.body,
  );
}

interface Question<Answer extends string> {
  title: string;
  body: string;
  /** The last is the default. */
  answers: { value: Answer; label: string }[];
}

const useQuestion = create<{ open?: Question<string> & { settle: (answer?: string) => void } }>(() => ({}));

/** Asks in a modal dialog, which on the desktop is the system's. Undefined if the user cancels. */
export async function ask<Answer extends string>(question: Question<Answer>): Promise<Answer | undefined> {
  if (askNatively && question.answers.length <= 2) {
    const answers = question.answers.toReversed();
    const buttons = [...answers.map(({ label }) => label), currentText().dialog.cancel];
    return answers[await askNatively(question.title, question.body, buttons)]?.value;
  }
  useQuestion.getState().open?.settle();
  return new Promise((resolve) => {
    const settle = (answer?: string) => {
      useQuestion.setState({ open: undefined });
      resolve(answer as Answer | undefined);
    };
    useQuestion.setState({ open: { ...question, settle } });
  });
}

export function QuestionDialog() {
  const text = useText();
  const question = useQuestion((state) => state.open);
  if (!question) return null;
  return (
    <Dialog key={question.title} title={question.title} onCancel={() => question.settle()}>
      <p>{question.body}</p>
      <footer>
        <button type="button" className="button" onClick={() => question.settle()}>
          {text.dialog.cancel}
        </button>
        {question.answers.map(({ value, label }, index, all) => {
          const isDefault = index === all.length - 1;
          return (
            <button
              key={value}
              type="button"
              className={isDefault ? "button primary" : "button"}
              data-initial-focus={isDefault || undefined}
              onClick={() => question.settle(value)}
            >
              {label}
            </button>
          );
        })}
      </footer>
    </Dialog>
  );
}
