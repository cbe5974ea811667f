"""What the teacher gets from grading: gradebook.xlsx, and grades.csv to upload."""
