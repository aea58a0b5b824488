"""The Review page. The owner's side is Streamlit; the annotator's is a component with routes."""
